"""The stored index: one SQLite file with the parsed documents, their postings and their token ids."""
