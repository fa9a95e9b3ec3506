; Copies that have to fit in the vertical blank. Arguments arrive in de and bc.
	.module copy
	.area _CODE

_copy_map_row::
	ld h, b
	ld l, c
	.rept 20
	ld a, (hl+)
	ld (de), a
	inc e
	.endm
	ret

_copy_map_column::
	ld h, d
	ld l, e
	ld de, #32
	.rept 12
	ld a, (bc)
	inc bc
	ld (hl), a
	add hl, de
	.endm
	ret

_copy_palettes::
	ld h, d
	ld l, e
	ld c, #0x68
	call 1$
	inc c
1$:	ld a, #0x80
	ldh (c), a
	inc c
	ld b, #4
2$:
	.rept 16
	ld a, (hl+)
	ldh (c), a
	.endm
	dec b
	jr nz, 2$
	ret
