"""Rules in words, such as `if colour = red and size < 4 then ripe`."""
