"""Sources of letters: fonts, pictures of letters and built-in pen hands, all reduced to pen strokes."""
