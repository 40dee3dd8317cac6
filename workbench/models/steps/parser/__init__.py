"""The step that gives each sentence its tree, with whichever parser the recipe names."""
