"""A seeded simulation study of the verdict's error rates, on outcomes whose truth is known."""
