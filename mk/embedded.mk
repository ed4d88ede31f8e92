# Files that EMBED_TEXT builds into objects. The compiler does not list them as dependencies.
$(call objects,sim/config): $(wildcard machines/*.yaml)
$(call objects,workloads): $(wildcard workloads/*/*.ptx)
$(call objects,harness): $(wildcard plot/*)
