# Setups, presets and suites. docs/registry.md describes each key.

default_setup: phantom

baselines:
  baseline/prevalence: metadata+prevalence
  baseline/metadata: metadata+logreg

setups:
  phantom:
    description: Three findings on drawn frontal images.
    dataset: phantom
    labels: [cardiomegaly, effusion, opacity]
    uncertain: positive
    view: frontal
    split: &phantom-split {test: 0.25, val: 0.15}
    overrides: &phantom-overrides
      densenet121: &tiny {init: scratch, size: 64}
      densenet169: *tiny
      densenet201: *tiny
      inception-resnet-v2: *tiny
      inception-v3: {init: scratch, size: 80}
      resnet18: *tiny
      resnet50: *tiny
      resnet101: *tiny
      vgg16: *tiny
      vgg19: *tiny
      xception: *tiny
      finetune-resnet18: {<<: *tiny, epochs: 3}
      augmented-convnext: &tiny-augmented {<<: *tiny, min_steps: 0, lr: 0.001}
      augmented-resnet18: *tiny-augmented
      betavae-densenet121: &tiny-betavae {<<: *tiny, backbone.epochs: 3, crop.size: 64}
      betavae-densenet169: *tiny-betavae
      betavae-densenet201: *tiny-betavae
      betavae-inception-resnet-v2: {<<: *tiny-betavae, size: 80, decoder_size: 64}
      betavae-xception: *tiny-betavae
      lung-unet: {size: 32, epochs: 4}
      vgg16-lungs: *tiny
      csdae: &tiny-autoencoder {size: 64, patch: 32, steps: 300, lr: 0.003}
      ae: *tiny-autoencoder
      vae: {size: 32, epochs: 15, batch_size: 16, beta: 0.02}
      feature-betavae: {decoder_size: 32, epochs: 8, batch_size: 16}

  phantom-triage:
    description: Normal or abnormal on drawn frontal images, with lung masks.
    dataset: {plugin: phantom, patients: 400, prevalence: 0.12}
    labels: [abnormal]
    view: frontal
    split: *phantom-split
    overrides: *phantom-overrides

  phantom-pairs:
    description: Drawn frontal–lateral pairs. Only the lateral view shows the retrocardiac finding.
    dataset: {plugin: phantom, patients: 400}
    labels: [effusion, retrocardiac]
    uncertain: positive
    view: pair
    split: *phantom-split
    overrides: *phantom-overrides

  nlm-tb:
    description: Tuberculosis on the Shenzhen and Montgomery sets, pooled.
    dataset: [shenzhen, montgomery]
    labels: [tuberculosis]
    split: {test: 0.3}
    full_size: 800

  shenzhen-to-montgomery:
    description: Tuberculosis, trained on the Shenzhen set and tested on the Montgomery set.
    dataset: shenzhen
    test_dataset: montgomery
    labels: [tuberculosis]
    split: {val: 0.15}
    full_size: 800

  kermany:
    description: Pneumonia in children, on the publisher's test set.
    dataset: kermany
    labels: [pneumonia]
    split: {official: {train: train, test: test}}
    full_size: 5856

  pneumoniamnist:
    description: Pneumonia in children at 28 px, on MedMNIST's splits.
    dataset: pneumoniamnist
    labels: [pneumonia]
    full_size: 5856

  nih-5:
    description: The five CheXpert-like labels of ChestX-ray14.
    dataset: nih
    labels: [Atelectasis, Cardiomegaly, Consolidation, Edema, Effusion]
    full_size: 112120

  nih-14:
    description: All labels of ChestX-ray14.
    dataset: nih
    labels: [Atelectasis, Cardiomegaly, Effusion, Infiltration, Mass, Nodule, Pneumonia, Pneumothorax,
             Consolidation, Edema, Emphysema, Fibrosis, Pleural_Thickening, Hernia]
    full_size: 112120

  chestmnist:
    description: All labels of ChestX-ray14 at 28 px, on MedMNIST's splits.
    dataset: chestmnist
    labels: [atelectasis, cardiomegaly, effusion, infiltration, mass, nodule, pneumonia, pneumothorax,
             consolidation, edema, emphysema, fibrosis, pleural, hernia]
    full_size: 112120

  chexpert-5:
    description: crespi2021's five labels on frontal images, tested on those of CheXpert's valid.csv.
    dataset: chexpert
    labels: &chexpert-5 [Cardiomegaly, Edema, Consolidation, Atelectasis, Pleural Effusion]
    uncertain: positive
    blank: negative
    view: frontal
    split: {official: {train: train, val: test}, val: 0.01, parts: {networks: 0.99, heads: 0.01}}
    full_size: 223648

  chexpert-5-test:
    description: The same five labels on frontal images, tested on CheXpert's 500-patient test set.
    dataset: chexpert
    labels: *chexpert-5
    uncertain: positive
    blank: negative
    view: frontal
    split: {official: {train: train, val: val, test: test}}
    full_size: 224316

  chexpert-pairs:
    description: mvmff2024's pneumonia task, on one frontal–lateral pair for each patient of CheXpert's train.csv.
    dataset: chexpert
    labels: [Pneumonia]
    uncertain: positive
    blank: drop
    view: pair
    one_per_patient: true
    split: {official: {train: train}}
    full_size: 223414

  mimic-5:
    description: The five CheXpert labels on MIMIC-CXR's frontal images and official splits.
    dataset: mimic
    labels: *chexpert-5
    uncertain: positive
    blank: negative
    view: frontal
    full_size: 377000  # of 377,110: a few studies have no labels

  triage:
    description: wang2018's normal or abnormal task on JSRT, OpenI, Shenzhen and Montgomery.
    dataset:
      - {plugin: jsrt, label_map: {abnormal: nodule}}
      - {plugin: openi, label_map: {abnormal: nodule_or_tb}}
      - {plugin: shenzhen, label_map: {abnormal: tuberculosis}}
      - {plugin: montgomery, label_map: {abnormal: tuberculosis}}
    labels: [abnormal]
    view: frontal
    split: {test: 0.3}
    full_size: 8513

  openi-pairs:
    description: Normal or abnormal on OpenI's frontal–lateral pairs.
    dataset: openi
    labels: [abnormal]
    view: pair
    full_size: 7466

encoders:
  densenet121: timm:model=densenet121.ra_in1k
  densenet169: timm:model=densenet169.tv_in1k
  densenet201: timm:model=densenet201.tv_in1k
  inception-resnet-v2: timm:model=inception_resnet_v2.tf_in1k
  inception-v3: timm:model=inception_v3.tv_in1k
  resnet18: timm:model=resnet18.a1_in1k
  resnet50: timm:model=resnet50.a1_in1k
  resnet101: timm:model=resnet101.a1h_in1k
  vgg16: timm:model=vgg16.tv_in1k,pool=avg
  vgg19: timm:model=vgg19.tv_in1k,pool=avg
  xception: timm:model=legacy_xception.tf_in1k
  finetune-resnet18: finetune:model=resnet18.a1_in1k,lr=0.001

  dinov2-small:
    {plugin: transformers, model: facebook/dinov2-small, revision: ed25f3a31f01632728cabb09d1542f84ab7b0056,
     license: Apache-2.0, pretraining: [lvd-142m]}
  rad-dino:
    {plugin: transformers, model: microsoft/rad-dino, revision: 110cbc18d5133582e320b43d53bf5c44e410c936,
     license: MSRLA, pretraining: [nih, chexpert, mimic, padchest, brax, lvd-142m]}
  medsiglip:
    {plugin: transformers, model: google/medsiglip-448, revision: 9cea28a1a1195f665105faa6e8544c112fd960a4,
     license: Health AI Developer Foundations terms, pretraining: [mimic, "?"]}  # ?: and data that is not public
  biomedclip:
    {plugin: open-clip, model: microsoft/BiomedCLIP-PubMedBERT_256-vit_base_patch16_224,
     revision: 9f341de24bfb00180f1b847274256e9b65a3a32e, license: MIT, pretraining: [pmc-15m]}
  xrv-densenet121:
    {plugin: torchxrayvision, model: densenet121-res224-all, license: Apache-2.0,
     pretraining: [nih, padchest, chexpert, mimic, openi, rsna]}

  # best
  augmented-convnext: &augmented
    {plugin: finetune, model: convnext_atto.d2_in1k, epochs: 3, min_steps: 500, patience: null, lr: 0.0002,
     rotate: 10, shift: 0.08, zoom: 0.2, contrast: 0.25}
  augmented-resnet18: {<<: *augmented, model: resnet18.tv_in1k}

  # crespi2021
  betavae-densenet121:
    plugin: betavae
    backbone: &supervised
      {plugin: finetune, model: densenet121.ra_in1k, crop: template, mean: 0, std: 1,
       labels: all, hierarchy: true, uncertain: smooth}
  betavae-densenet169: {plugin: betavae, backbone: {<<: *supervised, model: densenet169.tv_in1k}}
  betavae-densenet201: {plugin: betavae, backbone: {<<: *supervised, model: densenet201.tv_in1k}}
  betavae-inception-resnet-v2: {plugin: betavae, backbone: {<<: *supervised, model: inception_resnet_v2.tf_in1k}}
  betavae-xception: {plugin: betavae, backbone: {<<: *supervised, model: legacy_xception.tf_in1k}}

  # wang2018
  vgg16-lungs: vgg16:size=512,equalize=true,crop=lung-unet
  csdae: autoencoder:crop=lung-unet
  ae: autoencoder:crop=lung-unet,noise=0,l1=0

  # mvmff2024
  feature-betavae:
    {plugin: betavae, backbone: densenet121, latent: 32, beta: 0.001, loss: l2, epochs: 50, batch_size: 256,
     lr: 0.0005, halve_on_plateau: false}
  mvmff: concat:first=feature-betavae,second=vae

heads:
  # wang2018 tunes these two, where crespi2021 fixes their settings.
  knn-tuned: knn:k=tune,metric=euclidean,standardize=true
  rf-tuned: rf:trees=300,depth=tune,criterion=gini,min_leaf=1

budgets:
  cpu:
    betavae-densenet121: &light-betavae {size: 128, backbone.epochs: 3, decoder_size: 64, epochs: 6}
    betavae-densenet169: *light-betavae
    betavae-densenet201: *light-betavae
    betavae-inception-resnet-v2: *light-betavae
    betavae-xception: *light-betavae
    vgg16-lungs: {size: 224}
    csdae: &light-autoencoder {size: 256, patch: 32, steps: 1500, lr: 0.001}
    ae: *light-autoencoder
    vae: {size: 32, epochs: 8, batch_size: 32}
    feature-betavae: {size: 128, decoder_size: 32, epochs: 5, batch_size: 32}

# Published figures are the papers' own. They are shown beside ours and never ranked.
suites:
  best:
    description: Our own recipe, the same on every setup. The mean of two fine-tuned networks and two frozen ones.
    setup: nlm-tb
    trial: phantom
    ensembles:
      best:
        ensembler: mean
        members: ["augmented-convnext+logreg:tta=4", "augmented-resnet18+logreg:tta=4", dinov2-small+logreg, densenet121+logreg]

  papers:
    description: The three papers, each on its home setup if the data is there.
    includes: [crespi2021, wang2018, mvmff2024]

  crespi2021:
    description: β-VAE latents over five backbones, with tree and neighbour heads, and their ensembles.
    setup: chexpert-5
    trial: phantom
    data: CheXpert, tested on the 202 frontal images of valid.csv
    fit_on: {encoder: networks, head: heads}
    grids:
      - encoders:
          - betavae-densenet121:latent=100
          - betavae-densenet169:latent=100
          - betavae-densenet201:latent=100
          - betavae-inception-resnet-v2:latent=100
          - betavae-xception:latent=100
        heads: [rf, xrt, gb, knn]
      - encoders:
          - betavae-densenet121:latent=200
          - betavae-densenet169:latent=200
          - betavae-densenet201:latent=200
          - betavae-inception-resnet-v2:latent=200
          - betavae-xception:latent=200
        heads: [rf, xrt, gb, knn]
    ensembles:
      mean-100-gb:
        ensembler: mean
        members: &gb-100
          ["betavae-densenet121:latent=100+gb", "betavae-densenet169:latent=100+gb", "betavae-densenet201:latent=100+gb",
           "betavae-inception-resnet-v2:latent=100+gb", "betavae-xception:latent=100+gb"]
      entropy-100-gb: {ensembler: entropy, members: *gb-100}
      stacking-100-gb: {ensembler: stacking, members: *gb-100}
      mean-100-rf:
        ensembler: mean
        members: &rf-100
          ["betavae-densenet121:latent=100+rf", "betavae-densenet169:latent=100+rf", "betavae-densenet201:latent=100+rf",
           "betavae-inception-resnet-v2:latent=100+rf", "betavae-xception:latent=100+rf"]
      entropy-100-rf: {ensembler: entropy, members: *rf-100}
      stacking-100-rf: {ensembler: stacking, members: *rf-100}
      mean-100-xrt:
        ensembler: mean
        members: &xrt-100
          ["betavae-densenet121:latent=100+xrt", "betavae-densenet169:latent=100+xrt", "betavae-densenet201:latent=100+xrt",
           "betavae-inception-resnet-v2:latent=100+xrt", "betavae-xception:latent=100+xrt"]
      entropy-100-xrt: {ensembler: entropy, members: *xrt-100}
      stacking-100-xrt: {ensembler: stacking, members: *xrt-100}
      mean-200-gb:
        ensembler: mean
        members: &gb-200
          ["betavae-densenet121:latent=200+gb", "betavae-densenet169:latent=200+gb", "betavae-densenet201:latent=200+gb",
           "betavae-inception-resnet-v2:latent=200+gb", "betavae-xception:latent=200+gb"]
      entropy-200-gb: {ensembler: entropy, members: *gb-200}
      stacking-200-gb: {ensembler: stacking, members: *gb-200}
      mean-200-rf:
        ensembler: mean
        members: &rf-200
          ["betavae-densenet121:latent=200+rf", "betavae-densenet169:latent=200+rf", "betavae-densenet201:latent=200+rf",
           "betavae-inception-resnet-v2:latent=200+rf", "betavae-xception:latent=200+rf"]
      entropy-200-rf: {ensembler: entropy, members: *rf-200}
      stacking-200-rf: {ensembler: stacking, members: *rf-200}
      mean-200-xrt:
        ensembler: mean
        members: &xrt-200
          ["betavae-densenet121:latent=200+xrt", "betavae-densenet169:latent=200+xrt", "betavae-densenet201:latent=200+xrt",
           "betavae-inception-resnet-v2:latent=200+xrt", "betavae-xception:latent=200+xrt"]
      entropy-200-xrt: {ensembler: entropy, members: *xrt-200}
      stacking-200-xrt: {ensembler: stacking, members: *xrt-200}
    tables:
      - title: "Table III: single β-VAEs (AUROC)"
        columns: &crespi-columns
          - {heading: Cardiomegaly, metric: auroc, label: Cardiomegaly}
          - {heading: Edema, metric: auroc, label: Edema}
          - {heading: Consolidation, metric: auroc, label: Consolidation}
          - {heading: Atelectasis, metric: auroc, label: Atelectasis}
          - {heading: Effusion, metric: auroc, label: [Pleural Effusion, Effusion]}
          - {heading: Mean, metric: auroc}
        rows:
          - {name: "DenseNet121, 100, gb", entry: "betavae-densenet121:latent=100+gb", published: [0.555, 0.669, 0.533, 0.528, 0.612, 0.580]}
          - {name: "DenseNet121, 100, xrt", entry: "betavae-densenet121:latent=100+xrt", published: [0.618, 0.706, 0.741, 0.667, 0.753, 0.697]}
          - {name: "DenseNet121, 100, knn", entry: "betavae-densenet121:latent=100+knn", published: [0.511, 0.681, 0.552, 0.545, 0.649, 0.587]}
          - {name: "DenseNet121, 100, rf", entry: "betavae-densenet121:latent=100+rf", published: [0.591, 0.726, 0.702, 0.650, 0.742, 0.682]}
          - {name: "DenseNet169, 100, gb", entry: "betavae-densenet169:latent=100+gb", published: [0.634, 0.694, 0.424, 0.607, 0.752, 0.622]}
          - {name: "DenseNet169, 100, xrt", entry: "betavae-densenet169:latent=100+xrt", published: [0.798, 0.815, 0.845, 0.735, 0.866, 0.812]}
          - {name: "DenseNet169, 100, knn", entry: "betavae-densenet169:latent=100+knn", published: [0.587, 0.724, 0.638, 0.598, 0.815, 0.673]}
          - {name: "DenseNet169, 100, rf", entry: "betavae-densenet169:latent=100+rf", published: [0.797, 0.815, 0.830, 0.751, 0.864, 0.811]}
          - {name: "DenseNet201, 100, gb", entry: "betavae-densenet201:latent=100+gb", published: [0.605, 0.619, 0.637, 0.559, 0.732, 0.630]}
          - {name: "DenseNet201, 100, xrt", entry: "betavae-densenet201:latent=100+xrt", published: [0.749, 0.798, 0.863, 0.720, 0.854, 0.797]}
          - {name: "DenseNet201, 100, knn", entry: "betavae-densenet201:latent=100+knn", published: [0.586, 0.717, 0.585, 0.650, 0.795, 0.667]}
          - {name: "DenseNet201, 100, rf", entry: "betavae-densenet201:latent=100+rf", published: [0.732, 0.785, 0.849, 0.722, 0.855, 0.789]}
          - {name: "InceptionResNetV2, 100, gb", entry: "betavae-inception-resnet-v2:latent=100+gb", published: [0.615, 0.733, 0.646, 0.604, 0.789, 0.677]}
          - {name: "InceptionResNetV2, 100, xrt", entry: "betavae-inception-resnet-v2:latent=100+xrt", published: [0.805, 0.796, 0.862, 0.746, 0.872, 0.816]}
          - {name: "InceptionResNetV2, 100, knn", entry: "betavae-inception-resnet-v2:latent=100+knn", published: [0.669, 0.752, 0.621, 0.643, 0.809, 0.699]}
          - {name: "InceptionResNetV2, 100, rf", entry: "betavae-inception-resnet-v2:latent=100+rf", published: [0.787, 0.801, 0.826, 0.740, 0.873, 0.806]}
          - {name: "Xception, 100, gb", entry: "betavae-xception:latent=100+gb", published: [0.656, 0.612, 0.554, 0.615, 0.705, 0.628]}
          - {name: "Xception, 100, xrt", entry: "betavae-xception:latent=100+xrt", published: [0.760, 0.820, 0.841, 0.724, 0.819, 0.793]}
          - {name: "Xception, 100, knn", entry: "betavae-xception:latent=100+knn", published: [0.637, 0.737, 0.640, 0.527, 0.752, 0.659]}
          - {name: "Xception, 100, rf", entry: "betavae-xception:latent=100+rf", published: [0.749, 0.816, 0.827, 0.721, 0.818, 0.786]}
          - {name: "DenseNet121, 200, gb", entry: "betavae-densenet121:latent=200+gb", published: [0.534, 0.592, 0.574, 0.521, 0.701, 0.585]}
          - {name: "DenseNet121, 200, xrt", entry: "betavae-densenet121:latent=200+xrt", published: [0.717, 0.708, 0.614, 0.708, 0.754, 0.700]}
          - {name: "DenseNet121, 200, knn", entry: "betavae-densenet121:latent=200+knn", published: [0.581, 0.511, 0.517, 0.554, 0.598, 0.552]}
          - {name: "DenseNet121, 200, rf", entry: "betavae-densenet121:latent=200+rf", published: [0.726, 0.704, 0.618, 0.672, 0.760, 0.696]}
          - {name: "DenseNet169, 200, gb", entry: "betavae-densenet169:latent=200+gb", published: [0.534, 0.737, 0.493, 0.498, 0.772, 0.607]}
          - {name: "DenseNet169, 200, xrt", entry: "betavae-densenet169:latent=200+xrt", published: [0.799, 0.810, 0.881, 0.772, 0.877, 0.828]}
          - {name: "DenseNet169, 200, knn", entry: "betavae-densenet169:latent=200+knn", published: [0.617, 0.729, 0.624, 0.637, 0.841, 0.690]}
          - {name: "DenseNet169, 200, rf", entry: "betavae-densenet169:latent=200+rf", published: [0.786, 0.801, 0.860, 0.791, 0.878, 0.823]}
          - {name: "DenseNet201, 200, gb", entry: "betavae-densenet201:latent=200+gb", published: [0.439, 0.713, 0.432, 0.584, 0.778, 0.589]}
          - {name: "DenseNet201, 200, xrt", entry: "betavae-densenet201:latent=200+xrt", published: [0.751, 0.807, 0.880, 0.726, 0.859, 0.804]}
          - {name: "DenseNet201, 200, knn", entry: "betavae-densenet201:latent=200+knn", published: [0.625, 0.714, 0.668, 0.557, 0.821, 0.677]}
          - {name: "DenseNet201, 200, rf", entry: "betavae-densenet201:latent=200+rf", published: [0.725, 0.808, 0.899, 0.709, 0.864, 0.801]}
          - {name: "InceptionResNetV2, 200, gb", entry: "betavae-inception-resnet-v2:latent=200+gb", published: [0.529, 0.654, 0.423, 0.517, 0.754, 0.575]}
          - {name: "InceptionResNetV2, 200, xrt", entry: "betavae-inception-resnet-v2:latent=200+xrt", published: [0.810, 0.800, 0.897, 0.741, 0.867, 0.823]}
          - {name: "InceptionResNetV2, 200, knn", entry: "betavae-inception-resnet-v2:latent=200+knn", published: [0.708, 0.771, 0.638, 0.551, 0.863, 0.706]}
          - {name: "InceptionResNetV2, 200, rf", entry: "betavae-inception-resnet-v2:latent=200+rf", published: [0.816, 0.803, 0.891, 0.744, 0.868, 0.824]}
          - {name: "Xception, 200, gb", entry: "betavae-xception:latent=200+gb", published: [0.470, 0.643, 0.592, 0.513, 0.792, 0.602]}
          - {name: "Xception, 200, xrt", entry: "betavae-xception:latent=200+xrt", published: [0.800, 0.816, 0.860, 0.748, 0.852, 0.815]}
          - {name: "Xception, 200, knn", entry: "betavae-xception:latent=200+knn", published: [0.707, 0.760, 0.581, 0.627, 0.791, 0.693]}
          - {name: "Xception, 200, rf", entry: "betavae-xception:latent=200+rf", published: [0.799, 0.814, 0.843, 0.728, 0.851, 0.807]}
      - title: "Table IV: ensembles across backbones (AUROC)"
        columns: *crespi-columns
        rows:
          - {name: "mean, 100, gb", entry: "mean-100-gb", published: [0.722, 0.751, 0.539, 0.640, 0.802, 0.691]}
          - {name: "entropy, 100, gb", entry: "entropy-100-gb", published: [0.722, 0.752, 0.539, 0.640, 0.800, 0.690]}
          - {name: "mean, 100, rf", entry: "mean-100-rf", published: [0.782, 0.817, 0.858, 0.757, 0.855, 0.814]}
          - {name: "entropy, 100, rf", entry: "entropy-100-rf", published: [0.776, 0.801, 0.858, 0.752, 0.852, 0.808]}
          - {name: "mean, 100, xrt", entry: "mean-100-xrt", published: [0.797, 0.815, 0.865, 0.744, 0.855, 0.815]}
          - {name: "entropy, 100, xrt", entry: "entropy-100-xrt", published: [0.795, 0.800, 0.865, 0.744, 0.852, 0.811]}
          - {name: "mean, 200, gb", entry: "mean-200-gb", published: [0.623, 0.786, 0.526, 0.544, 0.840, 0.664]}
          - {name: "entropy, 200, gb", entry: "entropy-200-gb", published: [0.623, 0.785, 0.526, 0.544, 0.839, 0.663]}
          - {name: "mean, 200, rf", entry: "mean-200-rf", published: [0.814, 0.813, 0.883, 0.773, 0.878, 0.832]}
          - {name: "entropy, 200, rf", entry: "entropy-200-rf", published: [0.815, 0.802, 0.884, 0.776, 0.880, 0.831]}
          - {name: "mean, 200, xrt", entry: "mean-200-xrt", published: [0.819, 0.814, 0.895, 0.775, 0.871, 0.835]}
          - {name: "entropy, 200, xrt", entry: "entropy-200-xrt", published: [0.818, 0.804, 0.894, 0.777, 0.872, 0.833]}
      - title: Stacking, which the paper does not run (AUROC)
        columns: *crespi-columns
        rows:
          - {name: "stacking, 100, gb", entry: stacking-100-gb}
          - {name: "stacking, 100, rf", entry: stacking-100-rf}
          - {name: "stacking, 100, xrt", entry: stacking-100-xrt}
          - {name: "stacking, 200, gb", entry: stacking-200-gb}
          - {name: "stacking, 200, rf", entry: stacking-200-rf}
          - {name: "stacking, 200, xrt", entry: stacking-200-xrt}

  wang2018:
    description: Lung crop, VGG16 features and a denoising autoencoder, voting normal, abnormal or uncertain.
    setup: triage
    trial: phantom-triage
    data: 2,480 images of JSRT, OpenI, Shenzhen and Montgomery, 744 of them for testing
    grids:
      - encoders: vgg16-lungs
        heads:
          - knn-tuned
          - knn-tuned:resample=smote
          - knn-tuned:augment=positives,copies=2,shift=0.2
          - knn-tuned:augment=all,shift=0.2
          - logreg
          - logreg:resample=smote
          - logreg:augment=positives,copies=2,shift=0.2
          - logreg:augment=all,shift=0.2
          - svm
          - svm:resample=smote
          - svm:augment=positives,copies=2,shift=0.2
          - svm:augment=all,shift=0.2
          - rf-tuned
          - rf-tuned:resample=smote
          - rf-tuned:augment=positives,copies=2,shift=0.2
          - rf-tuned:augment=all,shift=0.2
          - mlp
          - mlp:resample=smote
          - mlp:augment=positives,copies=2,shift=0.2
          - mlp:augment=all,shift=0.2
          - mlp:loss=focal
          - mlp:loss=focal,resample=smote
          - mlp:loss=focal,augment=positives,copies=2,shift=0.2
          - mlp:loss=focal,augment=all,shift=0.2
      - encoders: [csdae, "csdae:noise=0.05", "ae:test_noise=[0.01,0.05]"]
        heads: identity
    ensembles:
      blend:
        ensembler: max-auc
        members: [&network "vgg16-lungs+mlp:loss=focal,augment=all,shift=0.2", csdae+identity]
      vote: {ensembler: triage-vote, members: &voters [*network, csdae+identity, blend]}
      vote-with-targets: {ensembler: "triage-vote:normal_precision=0.95,abnormal_precision=0.9", members: *voters}
    curves: [*network, blend, csdae+identity, "csdae:noise=0.05+identity"]
    tables:
      - title: Lung segmentation
        columns: [{heading: Dice, metric: dice}, {heading: IoU, metric: iou}]
        rows:
          - {name: U-Net, entry: csdae+identity, published: [0.978, 0.963]}
      - title: "Table 4: reconstruction error (mean squared, pixels in [0, 1])"
        columns:
          - {heading: Train, metric: train_mse}
          - {heading: SD, metric: train_mse_sd}
          - {heading: Test, metric: test_mse}
          - {heading: SD, metric: test_mse_sd}
          - {heading: Noisy test, metric: noisy_mse}
          - {heading: SD, metric: noisy_mse_sd}
        rows:
          - {name: "AE, noise 0.01", entry: "ae:test_noise=0.01+identity", published: [0.000983, 0.000304, 0.001088, 0.0004, 0.001112, 0.000405]}
          - {name: "CSDAE, noise 0.01", entry: "csdae+identity", published: [0.000829, 0.000282, 0.000923, 0.000369, 0.000922, 0.000368]}
          - {name: "AE, noise 0.05", entry: "ae:test_noise=0.05+identity", published: [0.001039, 0.000334, 0.001146, 0.000427, 0.001255, 0.000445]}
          - {name: "CSDAE, noise 0.05", entry: "csdae:noise=0.05+identity", published: [0.001003, 0.000334, 0.001103, 0.000421, 0.001174, 0.00045]}
      - title: "Table 5: classical heads, by augmentation"
        note: &wang-note The paper heads its last column AUC, but the figures are balanced accuracies.
        columns: &wang-columns
          - {heading: Abnormal precision, metric: precision}
          - {heading: Abnormal recall, metric: sensitivity}
          - {heading: Abnormal F1, metric: f1}
          - {heading: Normal precision, metric: npv}
          - {heading: Normal recall, metric: specificity}
          - {heading: Normal F1, metric: negative_f1}
          - {heading: Balanced accuracy, metric: balanced_accuracy}
        rows:
          - {name: "kNN, none", entry: "vgg16-lungs+knn-tuned", published: [0.73, 0.58, 0.64, 0.87, 0.93, 0.9, 0.753]}
          - {name: "kNN, SMOTE", entry: "vgg16-lungs+knn-tuned:resample=smote", published: [0.44, 0.84, 0.58, 0.93, 0.67, 0.78, 0.752]}
          - {name: "kNN, positives", entry: "vgg16-lungs+knn-tuned:augment=positives,copies=2,shift=0.2", published: [0.57, 0.68, 0.62, 0.89, 0.68, 0.87, 0.758]}
          - {name: "kNN, 4×", entry: "vgg16-lungs+knn-tuned:augment=all,shift=0.2", published: [0.57, 0.84, 0.62, 0.89, 0.89, 0.87, 0.758]}
          - {name: "logistic, none", entry: "vgg16-lungs+logreg", published: [0.76, 0.54, 0.63, 0.87, 0.95, 0.91, 0.744]}
          - {name: "logistic, SMOTE", entry: "vgg16-lungs+logreg:resample=smote", published: [0.61, 0.82, 0.64, 0.92, 0.76, 0.84, 0.79]}
          - {name: "logistic, positives", entry: "vgg16-lungs+logreg:augment=positives,copies=2,shift=0.2", published: [0.57, 0.66, 0.61, 0.89, 0.84, 0.86, 0.754]}
          - {name: "logistic, 4×", entry: "vgg16-lungs+logreg:augment=all,shift=0.2", published: [0.63, 0.72, 0.67, 0.91, 0.87, 0.89, 0.792]}
          - {name: "SVM, none", entry: "vgg16-lungs+svm", published: [0.63, 0.73, 0.68, 0.91, 0.86, 0.89, 0.798]}
          - {name: "SVM, SMOTE", entry: "vgg16-lungs+svm:resample=smote", published: [0.63, 0.77, 0.69, 0.92, 0.86, 0.89, 0.813]}
          - {name: "SVM, positives", entry: "vgg16-lungs+svm:augment=positives,copies=2,shift=0.2", published: [0.59, 0.64, 0.61, 0.88, 0.86, 0.87, 0.75]}
          - {name: "SVM, 4×", entry: "vgg16-lungs+svm:augment=all,shift=0.2", published: [0.61, 0.71, 0.66, 0.9, 0.86, 0.88, 0.784]}
          - {name: "random forest, none", entry: "vgg16-lungs+rf-tuned", published: [0.69, 0.38, 0.49, 0.83, 0.95, 0.88, 0.663]}
          - {name: "random forest, SMOTE", entry: "vgg16-lungs+rf-tuned:resample=smote", published: [0.62, 0.5, 0.56, 0.85, 0.9, 0.88, 0.704]}
          - {name: "random forest, positives", entry: "vgg16-lungs+rf-tuned:augment=positives,copies=2,shift=0.2", published: [0.54, 0.63, 0.58, 0.88, 0.83, 0.85, 0.73]}
          - {name: "random forest, 4×", entry: "vgg16-lungs+rf-tuned:augment=all,shift=0.2", published: [0.59, 0.54, 0.56, 0.86, 0.88, 0.87, 0.71]}
      - title: "Table 6: the network, by loss and augmentation"
        note: *wang-note
        columns: *wang-columns
        rows:
          - {name: "cross-entropy, none", entry: "vgg16-lungs+mlp", published: [0.76, 0.72, 0.74, 0.91, 0.93, 0.92, 0.821]}
          - {name: "cross-entropy, SMOTE", entry: "vgg16-lungs+mlp:resample=smote", published: [0.58, 0.82, 0.68, 0.93, 0.81, 0.87, 0.813]}
          - {name: "cross-entropy, positives", entry: "vgg16-lungs+mlp:augment=positives,copies=2,shift=0.2", published: [0.67, 0.75, 0.81, 0.92, 0.88, 0.90, 0.815]}
          - {name: "cross-entropy, 4×", entry: "vgg16-lungs+mlp:augment=all,shift=0.2", published: [0.69, 0.77, 0.72, 0.92, 0.89, 0.91, 0.827]}
          - {name: "focal, none", entry: "vgg16-lungs+mlp:loss=focal", published: [0.76, 0.73, 0.74, 0.91, 0.93, 0.92, 0.828]}
          - {name: "focal, SMOTE", entry: "vgg16-lungs+mlp:loss=focal,resample=smote", published: [0.52, 0.82, 0.64, 0.93, 0.76, 0.84, 0.79]}
          - {name: "focal, positives", entry: "vgg16-lungs+mlp:loss=focal,augment=positives,copies=2,shift=0.2", published: [0.74, 0.72, 0.73, 0.91, 0.92, 0.91, 0.817]}
          - {name: "focal, 4×", entry: "vgg16-lungs+mlp:loss=focal,augment=all,shift=0.2", published: [0.7, 0.74, 0.72, 0.9, 0.9, 0.91, 0.821]}
      - title: "Tables 7 and 8: the network alone, and blended with the reconstruction error"
        columns: *wang-columns
        rows:
          - {name: network, entry: *network, published: [0.7, 0.74, 0.72, 0.9, 0.9, 0.91, 0.821]}
          - {name: max-auc blend, entry: blend}
      - title: Triage
        columns:
          - {heading: Precision of "normal", metric: normal_precision}
          - {heading: Precision of "abnormal", metric: abnormal_precision}
          - {heading: Left uncertain, metric: uncertain_share}
        rows:
          - {name: unanimous vote, entry: vote, published: [0.987, 0.943, 0.351]}
          - {name: "vote with targets 0.95 and 0.90", entry: vote-with-targets}

  mvmff2024:
    description: A VAE on pixels and a β-VAE on backbone features, fused over the frontal and lateral views.
    setup: chexpert-pairs
    trial: phantom-pairs
    data: 3,113 frontal–lateral pairs of CheXpert, a fifth of them for testing
    grids:
      - heads: softmax
        encoders:
          - vae:views=[frontal,lateral,both]
          - feature-betavae:views=[frontal,lateral,both]
          - mvmff:views=[frontal,lateral,both]
          - feature-betavae:views=both,feature=sample
          - feature-betavae:views=both,beta=[0.1,1,2,5,10,100]
          - feature-betavae:views=both,beta=[0.1,1,2,5,10,100],feature=sample
          - feature-betavae:views=both,backbone=[densenet169,densenet201,resnet50,resnet101,vgg19,inception-v3]
          - mvmff:views=both,backbone=[densenet169,densenet201,resnet50,resnet101,vgg19,inception-v3]
          - mvmff:views=both,second.beta=0.001
    curves: ["mvmff:views=both+softmax"]
    comparisons:
      - {a: "mvmff:views=both+softmax", b: "vae:views=both+softmax", published: p > 0.98}
      - {a: "mvmff:views=both+softmax", b: "feature-betavae:views=both+softmax", published: p > 0.98}
      - {a: "feature-betavae:views=both+softmax", b: "vae:views=both+softmax", published: p > 0.98}
    tables:
      - title: "Table 2: β, classifying a sampled latent as the paper does"
        note: &accuracy-note >-
          The paper's accuracies lie at its majority rate, 0.795. Ours are at the threshold with the best balanced accuracy on val.
        columns: &mvmff-columns [{heading: Accuracy, metric: accuracy}, {heading: AUROC, metric: auroc}]
        rows:
          - {name: "β = 0.001", entry: "feature-betavae:views=both,feature=sample+softmax", published: [0.808, 0.756]}
          - {name: "β = 0.1", entry: "feature-betavae:views=both,beta=0.1,feature=sample+softmax", published: [0.804, 0.748]}
          - {name: "β = 1", entry: "feature-betavae:views=both,beta=1,feature=sample+softmax", published: [0.788, 0.67]}
          - {name: "β = 2", entry: "feature-betavae:views=both,beta=2,feature=sample+softmax", published: [0.800, 0.65]}
          - {name: "β = 5", entry: "feature-betavae:views=both,beta=5,feature=sample+softmax", published: [0.804, 0.57]}
          - {name: "β = 10", entry: "feature-betavae:views=both,beta=10,feature=sample+softmax", published: [0.802, 0.526]}
          - {name: "β = 100", entry: "feature-betavae:views=both,beta=100,feature=sample+softmax", published: [0.804, 0.502]}
      - title: "Table 2 again, classifying the latent mean"
        columns: *mvmff-columns
        rows:
          - {name: "β = 0.001", entry: "feature-betavae:views=both+softmax", published: [0.808, 0.756]}
          - {name: "β = 0.1", entry: "feature-betavae:views=both,beta=0.1+softmax", published: [0.804, 0.748]}
          - {name: "β = 1", entry: "feature-betavae:views=both,beta=1+softmax", published: [0.788, 0.67]}
          - {name: "β = 2", entry: "feature-betavae:views=both,beta=2+softmax", published: [0.800, 0.65]}
          - {name: "β = 5", entry: "feature-betavae:views=both,beta=5+softmax", published: [0.804, 0.57]}
          - {name: "β = 10", entry: "feature-betavae:views=both,beta=10+softmax", published: [0.802, 0.526]}
          - {name: "β = 100", entry: "feature-betavae:views=both,beta=100+softmax", published: [0.804, 0.502]}
      - title: "Table 4: backbones"
        note: *accuracy-note
        columns: *mvmff-columns
        rows:
          - {name: "DenseNet121, β-VAE", entry: "feature-betavae:views=both+softmax", published: [0.808, 0.75]}
          - {name: "DenseNet121, fusion", entry: "mvmff:views=both+softmax", published: [0.804, 0.775]}
          - {name: "DenseNet169, β-VAE", entry: "feature-betavae:views=both,backbone=densenet169+softmax", published: [0.796, 0.739]}
          - {name: "DenseNet169, fusion", entry: "mvmff:views=both,backbone=densenet169+softmax", published: [0.798, 0.746]}
          - {name: "DenseNet201, β-VAE", entry: "feature-betavae:views=both,backbone=densenet201+softmax", published: [0.794, 0.703]}
          - {name: "DenseNet201, fusion", entry: "mvmff:views=both,backbone=densenet201+softmax", published: [0.796, 0.726]}
          - {name: "ResNet50, β-VAE", entry: "feature-betavae:views=both,backbone=resnet50+softmax", published: [0.804, 0.679]}
          - {name: "ResNet50, fusion", entry: "mvmff:views=both,backbone=resnet50+softmax", published: [0.816, 0.703]}
          - {name: "ResNet101, β-VAE", entry: "feature-betavae:views=both,backbone=resnet101+softmax", published: [0.788, 0.649]}
          - {name: "ResNet101, fusion", entry: "mvmff:views=both,backbone=resnet101+softmax", published: [0.794, 0.697]}
          - {name: "VGG19, β-VAE", entry: "feature-betavae:views=both,backbone=vgg19+softmax", published: [0.784, 0.708]}
          - {name: "VGG19, fusion", entry: "mvmff:views=both,backbone=vgg19+softmax", published: [0.796, 0.731]}
          - {name: "InceptionV3, β-VAE", entry: "feature-betavae:views=both,backbone=inception-v3+softmax", published: [0.794, 0.70]}
          - {name: "InceptionV3, fusion", entry: "mvmff:views=both,backbone=inception-v3+softmax", published: [0.806, 0.708]}
      - title: "Table 5: views"
        columns: &auroc-column [{heading: AUROC, metric: auroc}]
        rows:
          - {name: "VAE, frontal", entry: "vae:views=frontal+softmax", published: [0.64]}
          - {name: "VAE, lateral", entry: "vae:views=lateral+softmax", published: [0.63]}
          - {name: "VAE, both", entry: "vae:views=both+softmax", published: [0.68]}
          - {name: "β-VAE, frontal", entry: "feature-betavae:views=frontal+softmax", published: [0.71]}
          - {name: "β-VAE, lateral", entry: "feature-betavae:views=lateral+softmax", published: [0.70]}
          - {name: "β-VAE, both", entry: "feature-betavae:views=both+softmax", published: [0.75]}
          - {name: "fusion, frontal", entry: "mvmff:views=frontal+softmax", published: [0.74]}
          - {name: "fusion, lateral", entry: "mvmff:views=lateral+softmax", published: [0.71]}
          - {name: "fusion, both", entry: "mvmff:views=both+softmax", published: [0.775]}
      - title: "Ablation: two β-VAEs"
        columns: *auroc-column
        rows:
          - {name: "β = 0.001 on pixels too", entry: "mvmff:views=both,second.beta=0.001+softmax", published: [0.758]}
