"""The detectors of the `outline` model, trained on figures drawn here: `python -m recipes.outline`."""
