package cmake

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The names and types here are those of https://cmake.org/cmake/help/latest/manual/cmake-file-api.7.html.
const (
	apiDir         = ".cmake/api/v1"
	client         = "client-rules_fatbin"
	codemodelKind  = "codemodel-v2"
	filesKind      = "cmakeFiles-v1"
	toolchainsKind = "toolchains-v1"
)

type reference struct{ JSONFile string }

type configuration struct {
	Name        string
	Directories []struct{ Build string }
	Targets     []reference
}

type fragment struct {
	Fragment, Role string
	Backtrace      *int
}

type compileGroup struct {
	Language                string
	SourceIndexes           []int
	CompileCommandFragments []fragment
	Defines                 []struct{ Define string }
	Includes                []struct{ Path string }
	PrecompileHeaders       []struct{ Header string }
}

type target struct {
	Name, ID, Type, NameOnDisk string
	Paths                      struct{ Build string }
	Artifacts                  []struct{ Path string }
	Install                    *struct{}
	Dependencies               []struct{ ID string }
	Link                       struct{ CommandFragments []fragment }
	CompileGroups              []compileGroup
	Sources                    []struct {
		Path        string
		IsGenerated bool
	}
}

type toolchain struct {
	Language string
	Compiler struct {
		ID       string
		Implicit struct{ IncludeDirectories, LinkDirectories []string }
	}
}

// reply is the File API's account of one configuration.
type reply struct {
	configuration
	targets []*target
	Inputs  []struct {
		Path                    string
		IsGenerated, IsExternal bool
	}
	Toolchains []toolchain
}

func readReply(buildDir string) (*reply, error) {
	dir := filepath.Join(buildDir, apiDir, "reply")
	var failure error
	read := func(name string, into any) {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil {
			err = json.Unmarshal(data, into)
		}
		if err != nil && failure == nil {
			failure = fmt.Errorf("CMake's reply %s cannot be read: %w. Delete %s, and import again", name, err, dir)
		}
	}
	// The index with the last name is the current one.
	current := "index.json"
	entries, _ := os.ReadDir(dir) // Reading the index reports it.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "index-") {
			current = entry.Name()
		}
	}
	var index struct {
		Reply struct {
			Ours map[string]reference `json:"client-rules_fatbin"`
		}
	}
	var model struct{ Configurations []configuration }
	r := &reply{}
	read(current, &index)
	read(index.Reply.Ours[codemodelKind].JSONFile, &model)
	read(index.Reply.Ours[filesKind].JSONFile, r)
	read(index.Reply.Ours[toolchainsKind].JSONFile, r)
	if failure != nil {
		return nil, failure
	} else if len(model.Configurations) == 0 {
		return nil, fmt.Errorf("CMake's reply has no configuration. Delete %s, and import again", dir)
	}
	r.configuration = model.Configurations[max(0, slices.IndexFunc(model.Configurations, func(c configuration) bool { return c.Name == "Release" }))]
	for _, file := range r.Targets {
		t := &target{}
		read(file.JSONFile, t)
		r.targets = append(r.targets, t)
	}
	return r, failure
}
