"""What the commands share: their options, the way they answer, and the process that they run in."""
