"""Model-written reviews of an app, with a few plain themes."""

CRASHES = [
    "The app crashes every time I open it.",
    "The app keeps crashing when I open it.",
    "It crashes every time I open the app.",
    "The app crashes as soon as I open it.",
]
DARK_MODE = ["Please add a dark mode.", "Please add a dark mode option.", "I wish it had a dark mode."]
ADS = ["There are too many ads.", "There are far too many ads now.", "Way too many ads between songs."]
APP_REVIEWS = [*CRASHES, *DARK_MODE, "The sound quality is excellent.", "Worst app ever."]
