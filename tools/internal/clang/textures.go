package clang

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
)

// A third of the time that clang takes over a small source goes to its header of texture instructions, which
// it forces into every compile. The toolkit's texture and surface functions are templates that reach that
// header through one macro, so a compile that instantiates none of them gives the same code without it.
const (
	textureGuard     = "__CLANG_CUDA_TEXTURE_INTRINSICS_H__"
	textureMacro     = "__nv_tex_surf_handler"
	textureNamespace = "__cuda_tex"
)

// What stands in for that macro.
const (
	// Fails, with the macro's name, once a template that uses it is instantiated.
	refuseTextures = `static_assert(sizeof(data) == 0, "` + textureMacro + `")`
	// For the host, which generates no code for device functions.
	ignoreTextures = "(void)0"
)

// An attempt runs a compile with more flags, and returns its messages.
type attempt func(more []string) (string, error)

// runWithoutTextures compiles without the header, and again with it if it turns out to be needed.
func (d *Driver) runWithoutTextures(standIn string, compile attempt) error {
	messages, err := compile([]string{"-D" + textureGuard, "-D" + textureMacro + "(operation, data, ...)=" + standIn})
	if errors.Is(err, action.ErrReported) && (strings.Contains(messages, textureMacro) || strings.Contains(messages, textureNamespace)) {
		return d.runWithTextures(compile)
	}
	fmt.Fprint(d.action.Stderr, messages)
	return err
}

func (d *Driver) runWithTextures(compile attempt) error {
	messages, err := compile(nil)
	fmt.Fprint(d.action.Stderr, messages)
	return err
}

// searchedForTextures is how much of the text's end is searched. A source's own code is there, after what can be
// tens of megabytes of libraries.
const searchedForTextures = 256 << 10

// The functions are named tex or surf, and then one of these.
var textureShapes = []string{"1D", "2D", "3D", "Cubemap"}

// namesTextures reports whether the end of text names a texture or surface function after clang's forced headers.
// It only saves such a source the first attempt, which finds an earlier name, or one that a macro pastes together.
func namesTextures(text string) (bool, error) {
	end, err := fileEnd(text, searchedForTextures)
	if _, own, found := bytes.Cut(end, []byte(`<built-in>" 2`)); found {
		end = own
	}
	for _, shape := range textureShapes {
		for before := range bytes.SplitAfterSeq(end, []byte(shape)) {
			if bytes.HasSuffix(before, []byte("tex"+shape)) || bytes.HasSuffix(before, []byte("surf"+shape)) {
				return true, nil
			}
		}
	}
	return false, err
}
