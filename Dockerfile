FROM python:3.11-slim-bookworm AS build

RUN pip install --no-cache-dir uv==0.14.0
ENV UV_PROJECT_ENVIRONMENT=/opt/remembot \
    UV_COMPILE_BYTECODE=1 \
    UV_NO_CACHE=1 \
    UV_PYTHON_DOWNLOADS=never
WORKDIR /src

# Dependencies first, so that a change to the code does not install them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-default-groups --no-install-project
COPY . .
RUN uv sync --locked --no-default-groups --no-editable


FROM python:3.11-slim-bookworm

RUN useradd --uid 10001 --create-home remembot \
    && install -d -o remembot -g remembot -m 700 /data /cache
COPY --from=build /opt/remembot /opt/remembot
ENV PATH=/opt/remembot/bin:$PATH \
    DATA_DIR=/data \
    XDG_CACHE_HOME=/cache \
    PYTHONUNBUFFERED=1

USER 10001
WORKDIR /data
VOLUME ["/data", "/cache"]
ENTRYPOINT ["remembot"]
