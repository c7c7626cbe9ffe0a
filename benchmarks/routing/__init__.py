"""How well turns are routed between the light model and the chat model."""
