"""The detectors of the `outline` model, trained on figures that are drawn here: `python -m recipes.outline`."""
