"""What the development scripts and the tests share. Nothing here ships."""
