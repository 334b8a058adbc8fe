package harness

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"testing"
)

// An Action is one that analysis declared, whether or not a build would run it.
type Action struct {
	Mnemonic string
	Label    string
	Args     []string
	Inputs   []string // Sorted, and relative to the execution root as Outputs are.
	Outputs  []string
}

// Aquery gives the actions that match a query, such as `mnemonic("Cuda.*", deps(//names))`.
func (b Bazel) Aquery(t testing.TB, query string, flags ...string) []Action {
	t.Helper()
	result := b.Run(t, "aquery", slices.Concat([]string{"--output=jsonproto"}, flags, []string{query})...)
	var graph actionGraph
	if err := json.Unmarshal([]byte(result.Stdout), &graph); err != nil {
		t.Fatalf("aquery %s: %v", query, err)
	}
	return graph.resolve()
}

// An actionGraph is Bazel's ActionGraphContainer, whose parts refer to one another by number.
type actionGraph struct {
	Actions []struct {
		TargetID       int
		Mnemonic       string
		Arguments      []string
		InputDepSetIDs []int
		OutputIDs      []int
	}
	Targets []struct {
		ID    int
		Label string
	}
	Artifacts     []struct{ ID, PathFragmentID int }
	PathFragments []pathFragment
	DepSetOfFiles []depSet
}

type pathFragment struct {
	ID, ParentID int
	Label        string
}

type depSet struct {
	ID                  int
	DirectArtifactIDs   []int
	TransitiveDepSetIDs []int
}

func (g *actionGraph) resolve() []Action {
	labels := map[int]string{}
	for _, target := range g.Targets {
		labels[target.ID] = target.Label
	}
	sets := map[int]depSet{}
	for _, set := range g.DepSetOfFiles {
		sets[set.ID] = set
	}
	paths := g.artifactPaths()

	var actions []Action
	for _, a := range g.Actions {
		action := Action{Mnemonic: a.Mnemonic, Label: labels[a.TargetID], Args: a.Arguments}
		for _, id := range a.OutputIDs {
			action.Outputs = append(action.Outputs, paths[id])
		}
		inputs, seen := map[string]bool{}, map[int]bool{}
		for queue := slices.Clone(a.InputDepSetIDs); len(queue) > 0; queue = queue[1:] {
			if set := sets[queue[0]]; !seen[set.ID] {
				seen[set.ID] = true
				queue = append(queue, set.TransitiveDepSetIDs...)
				for _, id := range set.DirectArtifactIDs {
					inputs[paths[id]] = true
				}
			}
		}
		action.Inputs = slices.Sorted(maps.Keys(inputs))
		actions = append(actions, action)
	}
	return actions
}

func (g *actionGraph) artifactPaths() map[int]string {
	fragments := map[int]pathFragment{}
	for _, fragment := range g.PathFragments {
		fragments[fragment.ID] = fragment
	}
	paths := map[int]string{}
	for _, artifact := range g.Artifacts {
		for id := artifact.PathFragmentID; id != 0; id = fragments[id].ParentID {
			paths[artifact.ID] = path.Join(fragments[id].Label, paths[artifact.ID])
		}
	}
	return paths
}
