"""Error-correcting inference: aligning strings with prototypes, and learning what each edit costs."""
