package fatbin

import (
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

const (
	// An honest image can be thousands of times its stored size, so memory needs a limit of its own.
	maxImageSize = 1 << 30

	maxLZ4Ratio      = 255
	maxZstdBlockSize = 128 << 10
	maxZstdRatio     = maxZstdBlockSize / 4
)

// checkExpansion refuses a size that no compression reaches.
func checkExpansion(stored []byte, size uint64) error {
	if size > maxZstdRatio*uint64(len(stored)) {
		return cannotExpand(stored, size)
	}
	return nil
}

func cannotExpand(stored []byte, size uint64) error {
	return damaged("its %d compressed bytes cannot hold the %d that its header claims", len(stored), size)
}

// decompress returns exactly size bytes. It does not allocate them on the word of the header alone.
func decompress(compression Compression, stored []byte, size uint64) ([]byte, error) {
	if compression == Uncompressed {
		return stored, nil
	}
	expand, limit := expandLZ4, maxLZ4Ratio*uint64(len(stored))
	if compression == Zstd {
		expand, limit = expandZstd, maxZstdBlockSize*countZstdBlocks(stored)
	}
	if size > limit {
		return nil, cannotExpand(stored, size)
	}
	if size > maxImageSize {
		return nil, unsupported(fmt.Sprintf("the image expands to %d bytes, and the limit is %d", size, maxImageSize))
	}
	contents, err := expand(stored, int(size))
	if err != nil {
		return nil, damaged("its %s data does not give the %d bytes that its header claims: %v", compression, size, err)
	}
	if uint64(len(contents)) != size {
		return nil, damaged("its %s data gives %d bytes, but its header claims %d", compression, len(contents), size)
	}
	return contents, nil
}

// An LZ4 block does not state its size, so the buffer grows until the block fits.
func expandLZ4(stored []byte, size int) ([]byte, error) {
	for room := 8 * len(stored); ; room *= 4 {
		contents := make([]byte, min(room, size))
		length, err := lz4.UncompressBlock(stored, contents)
		if err == nil {
			return contents[:length], nil
		}
		if room >= size {
			return nil, err
		}
	}
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
})

func expandZstd(stored []byte, size int) ([]byte, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	return decoder.DecodeAll(stored, make([]byte, 0, size))
}

// countZstdBlocks follows the block headers of one frame (RFC 8878, 3.1.1.2). The count bounds the
// frame's contents even if the size that the frame itself states is false too.
func countZstdBlocks(frame []byte) (count uint64) {
	const headerSize, runLengthBlock = 3, 1
	var frameHeader zstd.Header
	if frameHeader.Decode(frame) != nil {
		return 0
	}
	for rest := frame[frameHeader.HeaderSize:]; len(rest) >= headerSize; {
		header := int(rest[0]) | int(rest[1])<<8 | int(rest[2])<<16
		last, blockType, size := header&1 != 0, header>>1&3, header>>3
		if blockType == runLengthBlock {
			size = 1
		}
		count++
		if last || headerSize+size > len(rest) {
			break
		}
		rest = rest[headerSize+size:]
	}
	return count
}
