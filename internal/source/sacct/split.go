package sacct

import "math/bits"

const blockSize = 64

// splitAtByte appends the cells of a record. Cells are too short for strings.IndexByte to pay, so it marks the
// separators of 64 bytes at a time, with no branch that depends on them.
func splitAtByte(record string, separator byte, cells []string) []string {
	start := 0
	for block := 0; block < len(record); block += blockSize {
		var found uint64
		if from := min(block, len(record)-blockSize); from >= 0 { // the last block overlaps the one before
			found = positionsInBlock(separator, record[from:from+blockSize]) >> (block - from)
		} else {
			found = positionsOf(separator, record)
		}
		for ; found != 0; found &= found - 1 {
			end := block + bits.TrailingZeros64(found)
			cells, start = append(cells, record[start:end]), end+1
		}
	}
	return append(cells, record[start:])
}

// positionsOf sets one bit for each place of a byte in a text of up to 64.
func positionsOf(wanted byte, text string) (positions uint64) {
	const ones, lowBits, gather = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f, 0x0002040810204081
	at := 0
	for ; at+8 <= len(text); at += 8 {
		word := wordAt(text, at) ^ ones*uint64(wanted)
		zeroBytes := ^(word&lowBits + lowBits | word | lowBits)
		positions |= zeroBytes * gather >> 56 << (at & 63)
	}
	for ; at < len(text); at++ {
		if text[at] == wanted {
			positions |= 1 << (at & 63)
		}
	}
	return positions
}

// wordAt compiles to one load.
func wordAt(text string, at int) uint64 {
	b := text[at : at+8]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

// cutAt is strings.Cut for a short text, in which a plain loop is faster.
func cutAt(text string, separator byte) (before, after string, found bool) {
	for i := range len(text) {
		if text[i] == separator {
			return text[:i], text[i+1:], true
		}
	}
	return text, "", false
}
