"""Pictures of the console, from made-up history: ./dev screenshots."""
