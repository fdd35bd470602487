"""From files to small syntax trees: choosing, parsing, lowering and caching."""
