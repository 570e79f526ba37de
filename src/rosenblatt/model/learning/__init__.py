"""A model that goes on learning, a record at a time."""
