"""These dialogs make, edit and apply rules, for Search, the Editor and the Rules tab."""
