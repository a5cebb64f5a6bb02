# Left to baselines: correct tokenizers differ on these, by their version of Unicode or on an open point.
not_exact:
  - normalisation/recent-marks
  - special-spellings/chat
  - special-spellings/tools
  - special-spellings/thinking
  - special-spellings/others
  - long/book
  - long/million

# A route that takes no bare text gets each text inside a user's turn. These would show nothing there, or an open point.
not_framed: [english/empty, special-spellings/*, readings/*, long/chapter, long/volume, long/seams, long/unspaced]

# Where another route takes bare texts, only these are sent.
on_every_route:
  - anagrams/*
  - chinese/with-latin
  - code/python
  - digits/lengths
  - letter-case/camel
  - normalisation/decomposed
  - vocabulary-edges/whole-words

# These hold special tokens, so they are recorded only from the model's own list of those.
need_special_tokens: [special-spellings/*, readings/spellings-*]

# A group of chats also holds the features of these groups, so it moves when they do.
builds_on:
  system: [plain]
  later-system: [plain, system, history]
  history: [plain]
  same-role: [plain, history]
  names: [plain]
  parts: [plain, system, history]
  thinking: [plain, history]
  images: [plain]
  tools: [plain]
  system-with-tools: [plain, system, tools]
  history-with-tools: [plain, history, tools]
  calls: [plain, history, tools]
  results: [plain, history, tools, calls]
  thinking-in-a-round: [plain, history, tools, calls, results, thinking]
