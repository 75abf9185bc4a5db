"""Searches the web, fetches its pages, and keeps both in the library."""
