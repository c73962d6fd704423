"""One view a tab. Views render answers and hold no arithmetic."""
