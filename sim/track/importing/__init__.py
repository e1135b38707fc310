"""Reading other programs' tracks. Each reader gives a `Survey`, which becomes a track."""
