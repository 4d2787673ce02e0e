{
  description = "Runs Ansible playbooks, roles and templates offline, against simulated hosts";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-unstable";

  outputs = { self, nixpkgs }:
    let
      inherit (nixpkgs) lib;
      systems = [ "x86_64-linux" "aarch64-linux" "aarch64-darwin" ];
      forEachSystem = make: lib.genAttrs systems (system: make nixpkgs.legacyPackages.${system} self.packages.${system});

      common = {
        inherit ((lib.importTOML ./Cargo.toml).workspace.package) version;
        src = self;
        cargoLock.lockFile = ./Cargo.lock;
        meta.license = lib.licenses.mit;
      };

      # The program and the crate must be of one version.
      bindgen = lib.findFirst (crate: crate.name == "wasm-bindgen") null (lib.importTOML ./Cargo.lock).package;
      webTools = pkgs: [
        pkgs."wasm-bindgen-cli_${builtins.replaceStrings [ "." ] [ "_" ] bindgen.version}"
        pkgs.binaryen
        pkgs.lld
        pkgs.nodejs
        pkgs.wasm-pack
      ];
    in
    {
      packages = forEachSystem (pkgs: own: {
        default = own.kjinja;

        kjinja = pkgs.rustPlatform.buildRustPackage (common // {
          pname = "kjinja";
          # The tests of `diff --from` make a repository.
          nativeCheckInputs = [ pkgs.git ];
          meta = common.meta // { mainProgram = "kjinja"; };
        });

        playground = pkgs.rustPlatform.buildRustPackage (common // {
          pname = "kjinja-playground";
          nativeBuildInputs = webTools pkgs ++ [ pkgs.importNpmLock.npmConfigHook ];
          npmRoot = "web";
          npmDeps = pkgs.importNpmLock { npmRoot = ./web; };
          buildPhase = "HOME=$TMPDIR bash web/build";
          installPhase = "cp -r web/dist $out";
          # Its tests need a browser.
          doCheck = false;
        });
      });

      devShells = forEachSystem (pkgs: _: {
        default = pkgs.mkShell {
          packages = [ pkgs.cargo pkgs.clippy pkgs.git pkgs.rustc pkgs.rustfmt ]
            ++ webTools pkgs
            ++ lib.optionals pkgs.stdenv.hostPlatform.isLinux [ pkgs.chromium pkgs.firefox-esr ];
        };
      });

      # Building the binary runs the workspace's tests.
      checks = forEachSystem (pkgs: own: {
        inherit (own) kjinja playground;
        format = pkgs.runCommand "kjinja-format" { nativeBuildInputs = [ pkgs.cargo pkgs.rustfmt ]; } ''
          cd ${self} && cargo fmt --all --check && touch $out
        '';
      });
    };
}
