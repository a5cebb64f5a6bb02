- id: no-other-tokenizer
  rule: count.own-tokenizer
  says: The model does not count exactly like a tokenizer that is not its own.
  procedure: tokenizer-name
