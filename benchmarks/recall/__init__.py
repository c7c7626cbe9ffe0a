"""How well, and how fast, the product recalls."""
