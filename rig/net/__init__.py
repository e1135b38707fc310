"""Racing over a network: the server, its clients, and what passes between them."""
