#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
autograder_directory=${AUTOGRADER:-/autograder}
install_directory=${AUTOGRADER_INSTALL:-/opt/linreg}
umask 022

if ! python3 -m pip --version >/dev/null 2>&1; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends python3-pip libseccomp2
fi
# The default image has Python 3.10, which runs py-rattler, a conda client, but not the grader.
python3 -m pip install --quiet --only-binary :all: --target "$install_directory/bootstrap" py-rattler==0.30.2
PYTHONPATH=$install_directory/bootstrap python3 "$autograder_directory/source/install_python.py" \
    "$(cat "$autograder_directory/source/python-version")" "$install_directory/python" "$install_directory/bootstrap/cache"
rm -r "$install_directory/bootstrap"
"$install_directory/python/bin/python" -I -m pip install --quiet --no-warn-script-location --prefer-binary \
    -r "$autograder_directory/source/requirements.txt" -c "$autograder_directory/source/constraints.txt"

# Students' code runs as another user, who may read the libraries, helpers and data, but no answer.
cp -r "$autograder_directory/source/linreg" "$install_directory/"
chmod -R u=rwX,go=rX "$install_directory/linreg"
chmod 700 "$autograder_directory" "$install_directory/linreg/_course/exercises" "$install_directory/linreg/_course/notebooks"
find "${TMPDIR:-/tmp}" -maxdepth 1 -name autograder.zip -exec chmod 600 {} +  # The build leaves the upload there.

# Report a broken installation now, in the build log, and not on the first submission.
bash "$autograder_directory/source/run_autograder" --self-test
