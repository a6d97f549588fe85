"""Operations on arrays of pixels, which know nothing of writing."""
