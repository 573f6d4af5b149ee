class_name PixelArt
extends Object
## Small pictures written as text, one character a pixel.


## A character that is not in the palette is transparent.
static func texture(rows: Array, palette: Dictionary) -> ImageTexture:
	var image := Image.create_empty(rows[0].length(), rows.size(), false, Image.FORMAT_RGBA8)
	for y in image.get_height():
		for x in image.get_width():
			image.set_pixel(x, y, palette.get(rows[y][x], Color.TRANSPARENT))
	return ImageTexture.create_from_image(image)
