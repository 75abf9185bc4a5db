"""The folder of Markdown that holds one piece of research."""
