"""The peer: a bot as the LangGraph tutorials teach it, with every library at its defaults.

One option is set: the embedder sends strings, since by default it first downloads a vocabulary.
"""

import os
import uuid

from langchain_core.messages import SystemMessage
from langchain_openai import ChatOpenAI, OpenAIEmbeddings
from langgraph.checkpoint.mongodb import MongoDBSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.memory import InMemoryStore
from pymongo import MongoClient
from telegram.ext import Application, MessageHandler, filters


class State(MessagesState):
    memories: list[str]


def main():
    model = ChatOpenAI(model=os.environ["CHAT_MODEL"])
    embeddings = OpenAIEmbeddings(
        model=os.environ["EMBEDDING_MODEL"], check_embedding_ctx_length=False
    )
    store = InMemoryStore(index={"embed": embeddings, "dims": 1536})

    def namespace(config):
        return (config["configurable"]["user_id"], "memories")

    async def retrieve(state, config):
        found = await store.asearch(namespace(config), query=state["messages"][-1].text, limit=5)
        return {"memories": [item.value["text"] for item in found]}

    async def generate(state):
        system = SystemMessage(
            "You are a helpful assistant. You know:\n" + "\n".join(state["memories"])
        )
        return {"messages": [await model.ainvoke([system, *state["messages"]])]}

    async def save(state, config):
        await store.aput(namespace(config), str(uuid.uuid4()), {"text": state["messages"][-2].text})

    saver = MongoDBSaver(MongoClient(os.environ["MONGODB_URI"]), os.environ["MONGODB_DATABASE"])
    builder = StateGraph(State).add_sequence([retrieve, generate, save]).add_edge(START, "retrieve")
    graph = builder.compile(saver, store=store)

    async def answer(update, _):
        ids = {"thread_id": str(update.effective_chat.id), "user_id": str(update.effective_user.id)}
        state = await graph.ainvoke({"messages": [update.message.text]}, {"configurable": ids})
        await update.message.reply_text(state["messages"][-1].text)

    application = (
        Application.builder()
        .token(os.environ["TELEGRAM_BOT_TOKEN"])
        .base_url(f"{os.environ['TELEGRAM_API_URL']}/bot")
        .concurrent_updates(True)
        .build()
    )
    application.add_handler(MessageHandler(filters.TEXT, answer))
    application.run_polling()


if __name__ == "__main__":
    main()
