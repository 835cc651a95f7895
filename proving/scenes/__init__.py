"""Long drives through a seeded outdoor world, recorded with exact truth."""
