"""Model folders and other files on disk: finding them, writing them safely, and uploading them."""
