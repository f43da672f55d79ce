"""How each topic is written about: posted, retweeted, replied to."""
