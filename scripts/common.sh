# shellcheck shell=bash
# What the scripts share: installing packages and building. It moves to the root of the source tree.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
JOBS=${JOBS:-$(nproc)}

# A package is written NAME, or NAME:PATTERN where a program or a file from any source will do instead.
# shellcheck disable=SC2034 # the scripts use it
BUILD_PACKAGES=(gcc:gcc libc6-dev cmake:cmake ninja-build:ninja pkg-config:pkg-config liblmdb-dev libjansson-dev
    libinih-dev libmicrohttpd-dev opencl-c-headers:/usr/include/CL/cl.h ocl-icd-libopencl1)

say() { printf '\n== %s\n' "$*" >&2; }

die() {
    echo "$(basename "$0"): $*" >&2
    exit 2
}

# Prints the comment at the top of the script.
show_help() { sed -n '2,/^[^#]/{/^# shellcheck/d;s/^# \?//p}' "scripts/$(basename "$0")"; }

is_present() {
    case $1 in
    *:/*) compgen -G "${1#*:}" >/dev/null ;;
    *:*) command -v "${1#*:}" >/dev/null ;;
    *) [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]] ;;
    esac
}

# Prints the names of the packages that are not there.
missing_of() {
    local package
    for package; do
        is_present "$package" || echo "${package%%:*}"
    done
}

apt_get() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@" >&2
}

install_packages() {
    local missing
    mapfile -t missing < <(missing_of "$@")
    ((${#missing[@]})) || return 0
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. If the build fails, install the likes of: ${missing[*]}" >&2
        return 0
    fi
    ((EUID == 0)) || command -v sudo >/dev/null ||
        die "packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}"
    say "Installing ${missing[*]}"
    # One broken third-party source fails the update, and need not stop the install.
    apt_get update || echo "apt-get update failed; going on with the lists at hand" >&2
    apt_get install -y --no-install-recommends "${missing[@]}" >/dev/null ||
        die "could not install the packages. As root, run: apt-get install ${missing[*]}"
}

# For what only some tests need, and some releases lack. Those tests are skipped without it.
install_optional_packages() {
    local package offered=()
    for package in $(missing_of "$@"); do
        if LC_ALL=C apt-cache policy "$package" 2>/dev/null | grep 'Candidate: [0-9]' >/dev/null; then
            offered+=("$package")
        fi
    done
    (install_packages "${offered[@]}") || echo "going on without ${offered[*]}" >&2
}

# configure FOLDER [CMAKE_ARGUMENT...]
configure() {
    local folder=$1 generator=()
    shift
    [[ -f $folder/CMakeCache.txt ]] || generator=(-G Ninja)
    cmake -S . -B "$folder" "${generator[@]}" --log-level=WARNING "$@" >/dev/null
}

# build FOLDER [CMAKE_ARGUMENT...]: all, or the names in BUILD_TARGETS.
build() {
    local targets
    read -ra targets <<<"${BUILD_TARGETS:-all}"
    configure "$@"
    # On a terminal, Ninja keeps to one line. Elsewhere its line for each file would bury the warnings.
    if [[ -t 1 ]]; then
        cmake --build "$1" -j "$JOBS" --target "${targets[@]}"
    else
        cmake --build "$1" -j "$JOBS" --target "${targets[@]}" | sed '/^\[[0-9]*\/[0-9]*\] /d'
    fi
}

# The dashboard's linters and browser driver. Neither the build nor the product needs them.
install_node_packages() {
    local folder=tests/web
    [[ $folder/node_modules/.package-lock.json -nt $folder/package-lock.json ]] ||
        npm ci --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel=error
}

# provide_compilers NAME...: the tests of one that cannot be installed are skipped.
provide_compilers() {
    local name
    for name; do
        compgen -G "$LANESMITH_COMPILERS/$name-[0-9]*/lanesmith.env" >/dev/null || scripts/compilers install "$name" >&2 ||
            echo "going on without $name, so its test is skipped" >&2
    done
}

# Debian and Ubuntu keep NVRTC in a component that is often off, so this has package lists of its own, from the
# machine's own mirrors. Releases before 11.8 lack the architecture that the tests use.
unpack_packaged_nvrtc() (
    mkdir -p "$1/lists/partial" && cd "$1" || return
    local origin builtins
    local own=(-o Dir::Etc::SourceList="$1/sources.list" -o Dir::Etc::SourceParts=- -o Dir::State::Lists="$1/lists"
        -o Dir::Cache="$1" -o APT::Sandbox::User="$(id -un)")
    for origin in Debian:non-free Ubuntu:multiverse; do
        apt-get indextargets --format "deb \$(REPO_URI) \$(RELEASE) ${origin#*:}" "Origin: ${origin%:*}"
    done | sort -u >sources.list
    apt-get -qq "${own[@]}" update || return
    builtins=$(apt-cache "${own[@]}" pkgnames libnvrtc-builtins | grep -E '(11\.8|1[2-9]\.[0-9]+)$' | sort -V | tail -n 1) &&
        apt-get -qq "${own[@]}" download "$builtins" "$(apt-cache "${own[@]}" pkgnames libnvrtc1 | sort -V | tail -n 1)" &&
        printf '%s\n' ./*.deb | xargs -I {} dpkg-deb -x {} .
)

# provide_nvrtc LANESMITH: if that program finds no NVRTC, puts one into build-nvrtc/, and has the tests use it.
provide_nvrtc() {
    local folder=$PWD/build-nvrtc conda library
    "$1" devices --target ptx &>/dev/null && return
    if [[ ! -e $folder/complete ]]; then
        say "Installing NVRTC into build-nvrtc/"
        conda=$(command -v micromamba mamba conda | head -n 1) || true
        rm -rf "$folder"
        if ! { [[ $conda ]] && "$conda" create -qy -p "$folder/usr" --override-channels -c conda-forge cuda-nvrtc=13.0; } >&2 &&
            ! { rm -rf "$folder" && unpack_packaged_nvrtc "$folder"; } >&2; then
            echo "going on without NVRTC, so the tests of CUDA are skipped" >&2
            return
        fi
        touch "$folder/complete"
    fi
    library=$(find "$folder/usr" -type f -name 'libnvrtc.so.*' -print -quit)
    export CUDA_HOME=$folder/usr STANDIN_NVRTC_REAL=$library
}
