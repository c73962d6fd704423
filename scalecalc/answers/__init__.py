"""One module a tab: a scenario goes in; sentence, figures, plots and workings come out."""
