"""Language models and small encoders: getting them and running them."""
