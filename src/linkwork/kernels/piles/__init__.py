"""Contacts among many loose bodies: soft, and iterated on all lanes of the processor at once."""
