"""A small BiLSTM that scores heads and relations: the committee's neural member."""
