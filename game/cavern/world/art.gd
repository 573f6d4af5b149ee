class_name CaveArt
extends Object
## The explorer, the marker and the exit.

const PALETTE := {
	"#": Color("17131f"),
	"y": Color("f2b84b"),
	"Y": Color("c2832a"),
	"w": Color("ffffff"),
	"s": Color("f0b98d"),
	"r": Color("d1493f"),
	"R": Color("93303a"),
	"b": Color("3d5a9e"),
	"k": Color("5a3b2a"),
	"c": Color("6fe3d4"),
	"C": Color("2fa7b5"),
	"d": Color("1f6486"),
	"g": Color("aab2cc"),
	"G": Color("6d7494"),
	"l": Color("fff1b8"),
	",": Color(0, 0, 0, 0.35),
}
const BODY := [
	"....####....",
	"...#yyyy#...",
	"..#yyyyyy##.",
	"..#Yyyyy#ww#",
	".#YYYYYYY##.",
	"..#kss#s##..",
	"..#kssssss#.",
	".###skkkk#..",
	"#kk#rrrrr#..",
	"#kkRrsrrrs#.",
	"#kkRRrrrr#..",
	".###bbbbb#..",
]
const LEGS := [
	["...#bb#bb#..", "..,#kk#kk#,.", "..,,######,."],
	["..#bb#.#bb#.", ".#kk#,,,#kk#", "..##,,,,,##."],
	["....#bbb#...", "..,,#kkk#,,.", "..,,,###,,,."],
]
const MARKER := [
	"....##....",
	"...#wc#...",
	"..#wccC#..",
	".#wcccCC#.",
	"#cwcccCCd#",
	"#ccccCCCd#",
	"#CcccCCdd#",
	"#CCccCCdd#",
	".#CCcCdd#.",
	"..#CCdd#..",
	"...#Cd#...",
	"....##....",
]
## The doorway is "|" and "_": bars and the dark behind them, until it opens.
const EXIT := [
	"......########......",
	"....##gggyygggg#....",
	"...#gggGgyygGggg#...",
	"..#ggGG######GGgg#..",
	".#ggG##_|__|_##Ggg#.",
	".#gG#|__|__|__|#Gg#.",
	"#ggG#|__|__|__|#Ggg#",
	"#GGG#||||||||||#GGG#",
	"#ggG#|__|__|__|#Ggg#",
	"#ggG#|__|__|__|#Ggg#",
	"#GGG#|__|__|__|#GGG#",
	"#ggG#|__|__|__|#Ggg#",
	"#ggG#||||||||||#Ggg#",
	"#GGG#|__|__|__|#GGG#",
	"#ggG#|__|__|__|#Ggg#",
	"#ggG#|__|__|__|#Ggg#",
	"#GGGGggggggggggGGGG#",
	"####GGGGGGGGGGGG####",
	",,,,############,,,,",
]


static func explorer_frames() -> Array:
	return LEGS.map(func(legs: Array) -> Texture2D: return PixelArt.texture(BODY + legs, PALETTE))


static func marker() -> Texture2D:
	return PixelArt.texture(MARKER, PALETTE)


static func exit(open: bool) -> Texture2D:
	var doorway := {"|": PALETTE.l, "_": PALETTE.l} if open else {"|": PALETTE.R, "_": PALETTE["#"]}
	return PixelArt.texture(EXIT, PALETTE.merged(doorway))
