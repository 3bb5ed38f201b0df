# Checks a live service each week, and publishes the site whatever the verdict. The history is committed to `runs/`.
# Put the owner of your copy of Plumbline in place of OWNER, and let GitHub Pages deploy from Actions.
name: Weekly claims
on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:
concurrency: weekly-claims
permissions:
  contents: write
  pages: write
  id-token: write
jobs:
  claims:
    runs-on: ubuntu-latest
    environment: github-pages
    steps:
      - uses: actions/checkout@v6
      - id: check
        uses: OWNER/plumbline@v0.1.0
        with:
          args: run catalogue.yaml
          out: site
          gate: false
        env:
          SHOP_TOKEN: ${{ secrets.SHOP_TOKEN }}
      - name: Add the run to the history and the site
        run: |
          plumbline history runs --add site/report.json
          plumbline report site/report.json --history runs --html site/index.html || [[ $? == [13] ]]
          cp runs/index.json site/
      - name: Keep the history
        run: |
          git add runs
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' commit -m 'Add a weekly run'
          git push
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site
      - uses: actions/deploy-pages@v4
      - name: Fail only now, if the check did
        run: exit "$CODE"
        env:
          CODE: ${{ steps.check.outputs.exit-code }}
