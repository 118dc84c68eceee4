"""A few iterations of a nest, enumerated for drawing."""
