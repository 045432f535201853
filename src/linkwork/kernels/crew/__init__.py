"""Steps the islands of one world on several threads."""
