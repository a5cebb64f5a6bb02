# Left to baselines: correct tokenizers differ on these, by their version of Unicode or on an open point.
not_exact:
  - normalisation/recent-marks
  - special-spellings/chat
  - special-spellings/tools
  - special-spellings/thinking
  - special-spellings/others
  - long/book
  - long/million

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
