; Start-up and interrupts. RAM starts as zeros; initialised variables are not supported.
	.module crt0
	.globl _main

	.area _HEADER (ABS)
	.org 0x40
	jp vblank
	.org 0x48
	jp scanline
	.org 0x100
	nop
	jp start

	.area _CODE
	.area _HOME
	.area _GSINIT
	.area _GSFINAL
	.area _INITIALIZER
	.area _DATA
_boot_register:: .ds 1
_vblank_count:: .ds 1
_next_split:: .ds 2
	.area _INITIALIZED

_shadow_oam == 0xc000
_copy_sprites == 0xff80

	.area _CODE
start:
	di
	ld sp, #0xe000
	ld d, a
	ld hl, #0xc000
1$:	xor a
	ld (hl+), a
	ld a, h
	cp #0xe0
	jr nz, 1$
	ld a, d
	ld (_boot_register), a
	ld hl, #sprite_dma
	ld c, #0x80
	ld b, #sprite_dma_end - sprite_dma
2$:	ld a, (hl+)
	ldh (c), a
	inc c
	dec b
	jr nz, 2$
	xor a
	ldh (0xff), a
	ei
	jp _main

; Runs from high RAM, the only memory that the processor can reach during the transfer.
sprite_dma:
	ld a, #0xc0
	ldh (0x46), a
	ld a, #40
1$:	dec a
	jr nz, 1$
	ret
sprite_dma_end:

vblank:
	push af
	ld a, (_vblank_count)
	inc a
	ld (_vblank_count), a
	pop af
	reti

; next_split points at pairs of a scroll position and the line on which the next pair applies.
scanline:
	push af
	push hl
	ld hl, #_next_split
	ld a, (hl+)
	ld h, (hl)
	ld l, a
	ld a, (hl+)
	ldh (0x43), a
	ld a, (hl+)
	ldh (0x45), a
	ld a, l
	ld (_next_split), a
	ld a, h
	ld (_next_split + 1), a
	pop hl
	pop af
	reti

; No `ei` directly before the halt: after that pair PyBoy sometimes sleeps through a vblank.
_wait_vblank::
	ld hl, #_vblank_count
	ld a, (hl)
1$:	halt
	nop
	cp (hl)
	jr z, 1$
	ret
