"""The start, pause and results menus. The supervisor holds them, and the view draws them."""
