"""What a model, with the checks in code, stores from short conversations."""
