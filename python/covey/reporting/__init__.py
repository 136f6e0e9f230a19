"""What a fitted model found, and the pages that show it."""
