"""What a recipe is made of: options, rows and the fields that reduce them."""
