"""How memories gain and lose strength, and how beliefs and goals change."""
