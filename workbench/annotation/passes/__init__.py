"""Going through many sentences for one thing only: a layer, or a question of yes or no."""
